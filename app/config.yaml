name: Stack-chan brain
version: "0.1.0"
slug: stackchan_brain
description: Speech, chat, memory and sight for a Stack-chan robot
arch:
  - aarch64
  - amd64
homeassistant: "2026.10.0"
discovery:
  - stackchan
# Home Assistant reaches it on the apps' own network, so no port is published.
ports:
  8791/tcp: null
watchdog: http://[HOST]:[PORT:8791]/health
map:
  - type: app_config
    read_only: false
environment:
  XDG_CACHE_HOME: /data/cache
  STACKCHAN_MODELS: /config/models
# A copy of the memory is whole only while nothing writes to it.
backup: cold
backup_exclude:
  - cache
options:
  speech_model: auto
  languages: []
  child_safe: false
  doctor: false
schema:
  speech_model: list(auto|tiny|base|small|medium|large-v3-turbo)
  languages:
    - match(^[a-z]{2,3}$)
  voice: match(^[a-z]{2,3}_[A-Z]{2}-\w+-(x_low|low|medium|high)$)?
  child_safe: bool
  doctor: bool
