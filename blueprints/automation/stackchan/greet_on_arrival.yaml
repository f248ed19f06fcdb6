blueprint:
  name: "Stack-chan: greet on arrival"
  description: >-
    Says hello when the robot notices someone after a time with nobody there.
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
    message:
      name: Greeting
      default: Welcome back!
      selector:
        text:
    away_for:
      name: Away for at least
      default:
        minutes: 30
      selector:
        duration:
    after:
      name: From
      default: "06:00:00"
      selector:
        time:
    before:
      name: Until
      default: "23:00:00"
      selector:
        time:

triggers:
  - trigger: stackchan.arrived
    target:
      device_id: !input robot
    options:
      away_for: !input away_for

conditions:
  - condition: time
    after: !input after
    before: !input before

actions:
  - action: stackchan.say
    target:
      device_id: !input robot
    data:
      message: !input message
      expires_in:
        minutes: 1
