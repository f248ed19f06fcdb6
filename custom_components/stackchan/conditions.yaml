is_present: &state
  target: &robots
    entity:
      integration: stackchan
  fields:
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
may_speak: *state

was_touched: &recent
  target: *robots
  fields:
    behavior: *behavior
    within:
      required: true
      default: "00:05:00"
      selector:
        duration:

has_replied: *recent
