is_present: &state
  target:
    entity:
      domain: binary_sensor
      integration: stackchan
  fields: &lasting
    behavior: &behavior
      required: true
      default: any
      selector:
        automation_behavior:
          mode: condition
    for:
      required: true
      default: "00:00:00"
      selector:
        duration:

has_guest: *state
sees_no_guest: *state
is_asleep: *state

may_speak:
  target:
    entity:
      domain: select
      integration: stackchan
  fields: *lasting

was_touched: &recent
  target:
    entity:
      domain: event
      integration: stackchan
  fields:
    behavior: *behavior
    within:
      required: true
      default: "00:05:00"
      selector:
        duration:

has_replied: *recent
