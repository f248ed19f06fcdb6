"""A stand-in for an ESP32-S3's bootloader and flasher stub, on a loopback socket.

It speaks the serial protocol that esptool documents. It has no reset lines.
"""

import hashlib
import socket
import socketserver
import struct
import threading
import zlib
from contextlib import suppress

from .images import NVS_AT, NVS_SIZE, PAGE

MEM_END, SYNC, WRITE_REG, READ_REG = 0x06, 0x08, 0x09, 0x0A
DEFLATE_BEGIN, DEFLATE_DATA, MD5, SECURITY_INFO, READ = 0x10, 0x11, 0x13, 0x14, 0xD2
FLASH_BEGIN, FLASH_DATA = 0x02, 0x03
MAC_REGISTER, CRYPT_REGISTER = 0x60007044, 0x60007034
SPI_RESULT_REGISTER, FLASH_ID = 0x60002058, 0x1840EF  # 16 MB
BOOT_OPTION_REGISTER = 0x6000812C  # esptool writes it just before a reset


class Bootloader(socketserver.TCPServer):
    def __init__(self, flash, mac="aa:bb:cc:00:00:01"):
        super().__init__(("127.0.0.1", 0), Session)
        self.flash = bytearray(flash)
        number = int(mac.replace(":", ""), 16)
        self.registers = {
            MAC_REGISTER: number & 0xFFFFFFFF,
            MAC_REGISTER + 4: number >> 32,
            SPI_RESULT_REGISTER: FLASH_ID,
        }
        self.chip_id = 9
        self.connections = 0
        self.restarts = 0
        self.erased = []
        self.after_erase = lambda offset: None
        self.after_digest = lambda: None
        self.port = f"socket://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()

    @property
    def nvs(self):
        return bytes(self.flash[NVS_AT : NVS_AT + NVS_SIZE])

    @nvs.setter
    def nvs(self, image):
        self.flash[NVS_AT : NVS_AT + NVS_SIZE] = image

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class Session(socketserver.BaseRequestHandler):
    def handle(self):
        self.server.connections += 1
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        pending = b""
        with suppress(ConnectionError):
            while received := self.request.recv(65536):
                *frames, pending = (pending + received).split(b"\xc0")
                for frame in frames:
                    packet = frame.replace(b"\xdb\xdc", b"\xc0")
                    packet = packet.replace(b"\xdb\xdd", b"\xdb")
                    if len(packet) >= 8:  # shorter ones acknowledge a read
                        self.serve(packet[1], packet[8:])

    def send(self, packet):
        escaped = packet.replace(b"\xdb", b"\xdb\xdd").replace(b"\xc0", b"\xdb\xdc")
        self.request.sendall(b"\xc0" + escaped + b"\xc0")

    def serve(self, command, data):
        chip = self.server
        words = struct.unpack("<4I", data[:16].ljust(16, b"\0"))
        value, answer, then = 0, b"", []
        if command == SYNC:
            value = 0x20120707
        elif command == READ_REG:
            value = chip.registers.get(words[0], 0)
        elif command == WRITE_REG:
            chip.restarts += words[0] == BOOT_OPTION_REGISTER
        elif command == SECURITY_INFO:
            answer = struct.pack("<12xII", chip.chip_id, 0)
        elif command == MEM_END:
            then = [b"OHAI"]
        elif command == READ:
            content = bytes(chip.flash[words[0] : words[0] + words[1]])
            then = [content[at : at + PAGE] for at in range(0, len(content), PAGE)]
            then.append(hashlib.md5(content).digest())
        elif command == MD5:
            answer = hashlib.md5(chip.flash[words[0] : words[0] + words[1]]).digest()
            chip.after_digest()
        else:
            self.serve_write(command, words, data[16:])
        reply = struct.pack("<BBHI", 1, command, len(answer) + 2, value)
        for packet in [reply + answer + b"\0\0"] * (8 if command == SYNC else 1) + then:
            self.send(packet)

    def serve_write(self, command, words, block):
        chip = self.server
        if command in {FLASH_BEGIN, DEFLATE_BEGIN}:
            self.size, _, _, self.offset = words
            for sector in range(self.offset, self.offset + self.size, PAGE):
                chip.flash[sector : sector + PAGE] = b"\xff" * PAGE
                chip.erased.append(sector)
                chip.after_erase(sector)
        elif command in {FLASH_DATA, DEFLATE_DATA}:
            content = zlib.decompress(block) if command == DEFLATE_DATA else block
            chip.flash[self.offset : self.offset + self.size] = content[: self.size]
