touched:
  target: &events
    entity:
      domain: event
      integration: stackchan
  fields:
    kind:
      selector:
        select:
          translation_key: touch_kind
          multiple: true
          options: [pat, double_pat, stroke]

replied:
  target: *events
  fields:
    delivery:
      selector:
        select:
          translation_key: delivery
          multiple: true
          options: [spoken, silent]

arrived:
  target: &sensors
    entity:
      domain: binary_sensor
      integration: stackchan
  fields:
    away_for:
      selector:
        duration:

left:
  target: *sensors

guest_arrived:
  target: *sensors

guest_left:
  target: *sensors

fell_asleep:
  target: *sensors

woke_up:
  target: *sensors
