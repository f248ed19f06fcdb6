blueprint:
  name: "Stack-chan: announce the laundry"
  description: >-
    Says that a machine has finished, once it has drawn power for a minute and then
    stayed idle.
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
    power:
      name: Power sensor
      selector:
        entity:
          filter:
            domain: sensor
            device_class: power
    threshold:
      name: Running above
      description: In the sensor's own unit, which is usually watts.
      default: 10
      selector:
        number:
          min: 0
          step: any
          mode: box
    idle_for:
      name: Finished after being idle for
      description: Longer than any pause in the programme.
      default:
        minutes: 5
      selector:
        duration:
    message:
      name: Message
      default: The laundry is done.
      selector:
        text:
    wait_for_presence:
      name: Wait until someone is there
      default: false
      selector:
        boolean:
    expires_in:
      name: Give up after
      description: At most 7 days.
      default:
        hours: 4
      selector:
        duration:
          enable_day: true

mode: single
max_exceeded: silent

triggers:
  - trigger: numeric_state
    entity_id: !input power
    above: !input threshold
    for:
      minutes: 1

actions:
  - wait_for_trigger:
      - trigger: numeric_state
        entity_id: !input power
        below: !input threshold
        for: !input idle_for
    timeout:
      hours: 12
    continue_on_timeout: false
  - action: stackchan.say
    target:
      device_id: !input robot
    data:
      message: !input message
      wait_for_presence: !input wait_for_presence
      expires_in: !input expires_in
