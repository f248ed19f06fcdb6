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
    wait_for_presence:
      default: false
      selector:
        boolean:
    fallback_notifier:
      example: notify.mobile_app_my_phone
      selector:
        text:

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

express:
  target: *robots
  fields:
    face:
      required: true
      example: happy
      selector:
        select:
          translation_key: face
          options: [idle, happy, thinking, sad, surprised, embarrassed]
    duration:
      selector:
        number:
          min: 1
          max: 600
          unit_of_measurement: s

task_status:
  target: *robots
  fields:
    state:
      required: true
      example: working
      selector:
        select:
          translation_key: job_state
          options: [working, waiting, error, done, failed, cancelled]
    job:
      example: nightly-backup
      selector:
        text:
    message:
      example: All tests passed.
      selector:
        text:
          multiline: true
    expires_in:
      default:
        minutes: 30
      selector:
        duration:

simulate_shaking:
  target: *robots
  fields:
    duration:
      default: 20
      selector:
        number:
          min: 1
          max: 600
          unit_of_measurement: s

chat:
  target: *robots
  fields:
    message:
      required: true
      example: Turn on the desk lamp.
      selector:
        text:
          multiline: true
    aloud:
      default: true
      selector:
        boolean:

export_memory:
  target: &memories
    entity:
      integration: stackchan
      domain: todo

erase_memory:
  target: *memories
  fields:
    confirm:
      required: true
      selector:
        boolean:

search:
  target: *robots

observe:
  target: *robots
  fields:
    question:
      example: Is the window open?
      selector:
        text:

take_photo:
  target: *robots
