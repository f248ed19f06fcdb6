configuration:
  speech_model:
    name: Speech model
    description: The Whisper model that hears. Auto is base for English and small for other languages. Larger ones are more accurate, and slower.
  languages:
    name: Languages spoken at home
    description: Codes such as en, zh or ja. Leave it empty to use the assistant's language.
  voice:
    name: Voice
    description: A Piper voice, such as en_GB-cori-high. Other languages keep their default voices.
  child_safe:
    name: Child-safe replies
    description: Keep every reply suitable for children.
  doctor:
    name: Check at start-up
    description: Check the models, the servers and the files, and write to the log how to fix each fault.
network:
  8791/tcp: The brain's API. Home Assistant does not need this port; open it only for other clients.
