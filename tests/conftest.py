import os

# Tests stay on loopback, and so does every brain that they start.
os.environ["STACKCHAN_FACE_DOWNLOADS"] = "0"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
