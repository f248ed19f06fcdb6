blueprint:
  name: "Stack-chan: tell me when I am back"
  description: >-
    When something happens, keeps a message until the robot notices someone and no guest
    is there. The message survives a restart.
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
    when:
      name: When
      selector:
        trigger:
    message:
      name: Message
      selector:
        text:
    expires_in:
      name: Give up after
      description: At most 7 days.
      default:
        hours: 12
      selector:
        duration:
          enable_day: true

mode: queued

triggers: !input when

actions:
  - action: stackchan.say
    target:
      device_id: !input robot
    data:
      message: !input message
      wait_for_presence: true
      expires_in: !input expires_in
