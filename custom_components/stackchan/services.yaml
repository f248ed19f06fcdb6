say:
  target: &robots
    entity:
      integration: stackchan
  fields:
    message:
      required: true
      example: Dinner is ready.
      selector:
        text:
          multiline: true
    quiet:
      default: false
      selector:
        boolean:
    expires_in:
      default:
        hours: 1
      selector:
        duration:
          enable_day: true

gesture:
  target: *robots
  fields:
    gesture:
      required: true
      example: nod
      selector:
        select:
          translation_key: gesture
          options: [nod, shake, think, ack, shy, happy, sad]

look:
  target: *robots
  fields:
    yaw:
      selector:
        number:
          min: -90
          max: 90
          unit_of_measurement: °
    pitch:
      selector:
        number:
          min: 5
          max: 85
          unit_of_measurement: °

caption:
  target: *robots
  fields:
    message:
      required: true
      example: Back in five minutes.
      selector:
        text:
          multiline: true
    duration:
      selector:
        number:
          min: 1
          max: 600
          unit_of_measurement: s

listen:
  target: *robots
  fields:
    armed:
      default: true
      selector:
        boolean:

demo:
  target: *robots
