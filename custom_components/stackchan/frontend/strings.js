// The card's own words. States, modes and errors come translated from Home Assistant.

const LANGUAGES = ["en", "zh", "ja"];

const STRINGS = {
  description: [
    "A robot's live face and ring, with its modes, head and voice.",
    "显示机器人的实时表情和灯环，并控制模式、头部和语音。",
    "ロボットの今の顔とリングを表示し、モード、首の向き、発話を操作します。",
  ],
  device_id: ["Robot", "机器人", "ロボット"],
  name: ["Name", "名称", "名前"],
  hide: ["Hide", "隐藏", "非表示にする項目"],
  company: ["Presence and guest", "在场与来客", "在席と来客"],
  modes: ["Scene mode", "场景模式", "シーンモード"],
  privacy: ["Privacy", "隐私模式", "プライバシー"],
  head: ["Head", "头部", "首の向き"],
  life: ["Mood and bond", "心情与关系", "気分ときずな"],
  say: ["Say something", "让它说句话", "しゃべらせる"],

  connected: ["Awake", "醒着", "起きています"],
  idle: ["Standing by", "待机中", "待機中"],
  offline: ["Offline", "离线", "オフライン"],
  unloaded: ["Not running", "未运行", "停止中"],
  connecting: ["Connecting", "连接中", "接続中"],
  asleep: ["Asleep", "睡着了", "睡眠中"],
  listening: ["Listening", "正在听", "聞いています"],
  processing: ["Thinking", "思考中", "考え中"],
  responding: ["Speaking", "说话中", "話しています"],

  face_idle: ["A calm face", "平静的表情", "おだやかな顔"],
  face_happy: ["A happy face", "开心的表情", "うれしい顔"],
  face_thinking: ["A thinking face", "思考的表情", "考えている顔"],
  face_sad: ["A sad face", "难过的表情", "悲しい顔"],
  face_surprised: ["A surprised face", "惊讶的表情", "驚いた顔"],
  face_embarrassed: ["An embarrassed face", "害羞的表情", "照れた顔"],
  face_text: ["Text on the screen", "屏幕上显示着文字", "画面に文字を表示中"],
  face_none: ["A dark screen", "屏幕未显示表情", "顔は表示されていません"],

  presence_on: ["Someone is here", "有人在", "誰かいます"],
  presence_off: ["Nobody here", "没有人", "誰もいません"],
  presence_unknown: ["Presence unknown", "不知是否有人", "在席は不明"],
  guest_on: ["Guest", "有来客", "来客中"],
  guest_off: ["No guest", "无来客", "来客なし"],
  guest_unknown: ["Cannot see guests", "无法识别来客", "来客は不明"],

  privacy_on: ["Camera and mic off", "不看也不听", "カメラ・マイク停止"],
  privacy_off: ["Off", "关闭", "オフ"],
  mood: ["Mood", "心情", "気分"],
  bond: ["Bond", "关系", "きずな"],
  yaw: ["Turn the head", "左右转头", "首を左右に向ける"],
  pitch: ["Tilt the head", "上下转头", "首を上下に向ける"],
  centre: ["Look ahead", "看向正前方", "正面を向く"],
  placeholder: ["Say something…", "让它说句话…", "しゃべらせる言葉…"],
  send: ["Say it", "说出来", "しゃべる"],
  sending: ["Saying it…", "正在说…", "話しています…"],
  spoken: ["Said.", "已说出。", "話しました。"],
  silenced: [
    "Shown without a sound, as the mode asks.",
    "按当前模式，仅显示而未出声。",
    "モードに従い、音を出さずに表示しました。",
  ],
  queued: [
    "Waiting until the robot can say it.",
    "已排队，等机器人能说时再说。",
    "話せるようになるまで待機します。",
  ],
  failed: ["That did not work.", "操作未成功。", "うまくいきませんでした。"],
  no_robot: [
    "Choose a robot in this card's editor.",
    "请在此卡片的编辑器中选择机器人。",
    "このカードの編集画面でロボットを選んでください。",
  ],
  gone: [
    "This robot is no longer in Home Assistant. Choose another in this card's editor.",
    "此机器人已不在 Home Assistant 中。请在此卡片的编辑器中另选一个。",
    "このロボットは Home Assistant にありません。カードの編集画面で選び直してください。",
  ],
  unauthorized: [
    "You may not see this robot.",
    "你无权查看此机器人。",
    "このロボットを表示する権限がありません。",
  ],
  bad_hide: ["hide must be a list of:", "hide 必须是以下各项的列表：", "hide には次の項目のリストを指定します:"],
};

/** The editor's callbacks are given no language, but the page has the user's. */
export function text(key, language = document.documentElement.lang) {
  return STRINGS[key][Math.max(0, LANGUAGES.indexOf(language.split("-")[0]))];
}
