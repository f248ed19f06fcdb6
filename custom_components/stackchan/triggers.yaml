touched:
  target: &robots
    entity:
      integration: stackchan
  fields:
    kind:
      selector:
        select:
          translation_key: touch_kind
          multiple: true
          options: [pat, double_pat, stroke]

replied:
  target: *robots
  fields:
    delivery:
      selector:
        select:
          translation_key: delivery
          multiple: true
          options: [spoken, silent]

arrived:
  target: *robots
  fields:
    away_for:
      selector:
        duration:

left:
  target: *robots

guest_arrived:
  target: *robots

guest_left:
  target: *robots

fell_asleep:
  target: *robots

woke_up:
  target: *robots
