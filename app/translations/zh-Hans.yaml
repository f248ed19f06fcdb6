configuration:
  speech_model:
    name: 语音识别模型
    description: 用于识别的 Whisper 模型。auto 表示英语用 base，其他语言用 small。模型越大越准确，也越慢。
  languages:
    name: 家中使用的语言
    description: en、zh、ja 等代码。留空则使用助手的语言。
  voice:
    name: 声音
    description: Piper 声音的名称，例如 zh_CN-huayan-medium。其他语言仍使用默认声音。
  child_safe:
    name: 适合儿童的回复
    description: 让所有回复都适合儿童。
  doctor:
    name: 启动时检查
    description: 检查模型、服务器和文件，并把每个故障的解决方法写入日志。
network:
  8791/tcp: 大脑的 API。Home Assistant 不需要此端口，仅在供其他客户端使用时开放。
