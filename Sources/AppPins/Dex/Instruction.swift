/// One instruction of a method, by Android's "Dalvik bytecode format".
struct Instruction {
    /// In units of two bytes, by opcode.
    private static let lengths: [Int] = (0...0xFF).map { opcode in
        switch opcode {
        case 0x18: 5
        case 0xFA, 0xFB: 4
        case 0x03, 0x06, 0x09, 0x14, 0x17, 0x1B, 0x24...0x26, 0x2A...0x2C, 0x6E...0x72, 0x74...0x78, 0xFC, 0xFD: 3
        case 0x02, 0x05, 0x08, 0x13, 0x15, 0x16, 0x19, 0x1A, 0x1C, 0x1F, 0x20, 0x22, 0x23, 0x29, 0x2D...0x3D,
            0x44...0x6D, 0x90...0xAF, 0xD0...0xE2, 0xFE, 0xFF:
            2
        default: 1
        }
    }

    let body: DexFile.Body
    let position: Int
    let opcode: Int

    init(_ body: DexFile.Body, at position: Int) {
        self.body = body
        self.position = position
        opcode = body[position] & 0xFF
    }

    subscript(unit: Int) -> Int { body[position + unit] }

    /// The operands in the first unit's high byte: all of it, its low half and its high half.
    var wide: Int { self[0] >> 8 }
    var low: Int { wide & 0xF }
    var high: Int { wide >> 4 }
    var signedShort: Int { Int(Int16(truncatingIfNeeded: self[1])) }
    var signedWord: Int { Int(Int32(truncatingIfNeeded: self[1] | self[2] << 16)) }

    /// Tables of switches and arrays stand among the instructions, behind a `nop`.
    var next: Int {
        switch self[0] {
        case 0x100: position + 4 + 2 * self[1]
        case 0x200: position + 2 + 4 * self[1]
        case 0x300: position + 4 + (self[1] * (self[2] | self[3] << 16) + 1) / 2
        default: position + Instruction.lengths[opcode]
        }
    }

    var isCall: Bool { (0x6E...0x72).contains(opcode) || (0x74...0x78).contains(opcode) }
    var isVirtualCall: Bool { [0x6E, 0x72, 0x74, 0x78].contains(opcode) }
    var stringIndex: Int? { opcode == 0x1A ? self[1] : opcode == 0x1B ? self[1] | self[2] << 16 : nil }

    /// The registers of a call or of `filled-new-array`.
    var arguments: [Int] {
        guard opcode != 0x25, opcode < 0x74 else { return Array(self[2]..<self[2] + wide) }
        return Array(((0..<4).map { self[2] >> (4 * $0) & 0xF } + [low]).prefix(high))
    }

    /// A switch's cases, each with the position that it leads to.
    var cases: [(value: Int, target: Int)] {
        let table = position + signedWord
        func word(_ unit: Int) -> Int {
            Int(Int32(truncatingIfNeeded: body[table + unit] | body[table + unit + 1] << 16))
        }
        let count = min(body[table + 1], body.length)
        return (0..<count).map {
            opcode == 0x2B
                ? (word(2) + $0, position + word(4 + 2 * $0))
                : (word(2 + 2 * $0), position + word(2 + 2 * count + 2 * $0))
        }
    }

    /// Where it may go on, exceptions aside.
    var successors: [Int] {
        switch opcode {
        // return, throw
        case 0x0E...0x11, 0x27: []
        // goto
        case 0x28: [position + Int(Int8(truncatingIfNeeded: wide))]
        case 0x29: [position + signedShort]
        case 0x2A: [position + signedWord]
        // switch, if
        case 0x2B, 0x2C: [next] + cases.map(\.target)
        case 0x32...0x3D: [next, position + signedShort]
        default: [next]
        }
    }
}

extension DexFile.Body {
    var instructions: some Sequence<Instruction> {
        sequence(first: Instruction(self, at: 0)) { [length] in $0.next < length ? Instruction(self, at: $0.next) : nil
        }
    }
}
