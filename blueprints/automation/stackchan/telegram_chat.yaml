blueprint:
  name: "Stack-chan: Telegram chat"
  description: >-
    Lets the chats that you list talk to the robot through Home Assistant's Telegram
    bot. Whoever can write in them can do all that a voice in the room can.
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
    chat_ids:
      name: Chat IDs
      description: Each must also be an allowed chat of the Telegram bot integration.
      selector:
        text:
          multiple: true
    aloud:
      name: Also say the replies aloud
      default: false
      selector:
        boolean:
    apology:
      name: Answer when it fails
      default: Sorry, I could not answer that. Please try again.
      selector:
        text:

mode: queued
# A trace would keep the words.
trace:
  stored_traces: 0

triggers:
  - trigger: event
    event_type: [telegram_text, telegram_command]

variables:
  robot: !input robot
  chat_ids: !input chat_ids
  aloud: !input aloud
  apology: !input apology
  commands: [/voice, /quiet, /silent, /off, /auto, /led, /status, /listen, /demo, /see,
             /stop, /cancel, /goodbye]
  # Any other command may belong to another automation. In a group, it ends in @bot.
  request: >-
    {% set asked = trigger.event.data %}
    {% set command = asked.get('command', '').partition('@')[0] | lower %}
    {{ {'message': ([command] + asked.args) | join(' ') if command in commands
                   else asked.get('text'), 'aloud': aloud} }}

conditions:
  - alias: The bot also lets in an allowed user who writes in any other group
    condition: template
    value_template: >-
      {{ trigger.event.data.chat_id | string in [chat_ids] | flatten | map('trim') | list
         and request.message is string }}

# The data is one mapping, or a text such as 1.50 would be taken for a number.
actions:
  - alias: Telegram keeps messages for a day, and an old command must not run now
    if: "{{ now() - trigger.event.data.date < timedelta(minutes=10) }}"
    then:
      - action: stackchan.chat
        target:
          device_id: !input robot
        data: "{{ request }}"
        response_variable: answers
        continue_on_error: true
  - variables:
      reply: "{{ answers[robot] if answers is defined else {'text': apology | string} }}"
  - repeat:
      # Telegram takes 4,096 UTF-16 units, and a character can be two.
      for_each: "{{ range(0, reply.text | length, 2048) | list }}"
      sequence:
        - action: telegram_bot.send_message
          data: >-
            {% set asked = trigger.event.data %}
            {{ {'config_entry_id': asked.bot.config_entry_id, 'chat_id': asked.chat_id,
                'message': reply.text[repeat.item:repeat.item + 2048],
                'reply_to_message_id': asked.id,
                'parse_mode': 'plain_text', 'disable_web_page_preview': true} }}
