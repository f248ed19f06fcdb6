name: Stack-chan
