blueprint:
  name: "Stack-chan: announce the doorbell"
  description: >-
    Says that someone is at the door. A ring that cannot be announced within a minute is
    dropped.
  domain: automation
  homeassistant:
    min_version: 2026.10.0
  input:
    robot:
      name: Robot
      selector:
        device:
          entity:
            integration: stackchan
            domain: assist_satellite
    doorbell:
      name: Doorbell
      selector:
        entity:
          filter:
            domain: [event, binary_sensor, input_button]
    message:
      name: Message
      default: Someone is at the door.
      selector:
        text:

# An impatient visitor is announced once.
mode: single
max_exceeded: silent

triggers:
  - trigger: state
    entity_id: !input doorbell
    not_from: unavailable
    not_to: [unavailable, unknown, "off"]

conditions:
  - alias: It rang, and did not just come into being
    condition: template
    value_template: >-
      {{ trigger.from_state is not none and trigger.to_state is not none
         and (trigger.to_state.state != 'on' or trigger.from_state.state == 'off') }}

actions:
  - action: stackchan.say
    target:
      device_id: !input robot
    data:
      message: !input message
      expires_in:
        minutes: 1
  - delay:
      seconds: 10
