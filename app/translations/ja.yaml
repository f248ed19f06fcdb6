configuration:
  speech_model:
    name: 音声認識モデル
    description: 聞き取りに使う Whisper のモデルです。auto は英語に base、その他の言語に small を使います。大きいほど正確ですが、遅くなります。
  languages:
    name: 家で話す言語
    description: en、zh、ja などのコードです。空欄ならアシスタントの言語を使います。
  voice:
    name: 声
    description: en_GB-cori-high などの Piper の声です。他の言語は既定の声のままです。
  child_safe:
    name: 子ども向けの返答
    description: すべての返答を子どもに適した内容にします。
  doctor:
    name: 起動時に点検
    description: モデル、サーバー、ファイルを点検し、不具合の直し方をログに書き出します。
network:
  8791/tcp: ブレインの API です。Home Assistant には不要です。他のクライアントが使う場合だけ開いてください。
