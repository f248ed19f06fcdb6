# The demo's Home Assistant. It has no `default_config`, which would search the network.
homeassistant:
  name: Stack-chan demo
  internal_url: !env_var DEMO_URL
  time_zone: !env_var DEMO_TIME_ZONE
  country: US
  unit_system: metric
  media_dirs:
    local: !env_var DEMO_MEDIA
  auth_providers:
    # Anyone on this computer is signed in without a password.
    - type: trusted_networks
      trusted_networks: [127.0.0.1]
      allow_bypass_login: true
    - type: homeassistant

assist_pipeline:
config:
history:
logbook:
media_source:
webhook:
recorder:

automation: !include automations.yaml
scene: !include scenes.yaml
script: !include scripts.yaml

input_boolean:
  lamp_relay:
    name: Lamp relay

template:
  - light:
      - name: Desk lamp
        unique_id: desk_lamp
        icon: mdi:desk-lamp
        state: "{{ is_state('input_boolean.lamp_relay', 'on') }}"
        turn_on:
          action: input_boolean.turn_on
          target:
            entity_id: input_boolean.lamp_relay
        turn_off:
          action: input_boolean.turn_off
          target:
            entity_id: input_boolean.lamp_relay
