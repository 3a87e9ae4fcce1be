/// One path through one method: its registers and its heap, and what each plain instruction does to them.
struct Frame: Hashable {
    var position: Int = 0
    var registers: [Int: DexValue] = [:]
    /// What the last call returned.
    var result: DexValue = .unknown
    var heap: Heap

    subscript(register: Int) -> DexValue {
        get { registers[register] ?? .unknown }
        set { registers[register] = newValue == .unknown ? nil : newValue }
    }

    /// Where a branch goes on: one place if its operands are known, else all.
    func targets(of step: Instruction) -> [Int] {
        func rank(_ value: DexValue) -> Int? { value == .unknown ? nil : value.number ?? 1 }
        switch step.opcode {
        // packed-switch, sparse-switch
        case 0x2B, 0x2C:
            guard let value = self[step.wide].number else { break }
            return [step.cases.first { $0.value == value }?.target ?? step.next]
        // if-eq to if-le, and from 0x38 the same tests against zero
        case 0x32...0x3D:
            let isWithZero = step.opcode >= 0x38
            guard let left = isWithZero ? rank(self[step.wide]) : self[step.low].number,
                let right = isWithZero ? 0 : self[step.high].number
            else { break }
            let holds = [left == right, left != right, left < right, left >= right, left > right, left <= right][
                (step.opcode - 0x32) % 6]
            return [step.successors[holds ? 1 : 0]]
        default:
            break
        }
        return step.successors
    }

    /// Any instruction but a call, a branch or a read of a static field. What is not followed becomes unknown.
    mutating func apply(_ step: Instruction) {
        let file = step.body.file
        switch step.opcode {
        // move, move-result
        case 0x01, 0x07: self[step.low] = self[step.high]
        case 0x02, 0x08: self[step.wide] = self[step[1]]
        case 0x03, 0x09: self[step[1]] = self[step[2]]
        case 0x06: self[step[1]] = .unknown
        case 0x0A, 0x0C: self[step.wide] = result
        // const, const-string
        case 0x12: self[step.low] = .number(Int(Int8(truncatingIfNeeded: step.wide)) >> 4)
        case 0x13: self[step.wide] = .number(step.signedShort)
        case 0x14: self[step.wide] = .number(step.signedWord)
        case 0x1A, 0x1B: self[step.wide] = .text(file.string(step.stringIndex ?? 0))
        // array-length, new-instance, new-array, filled-new-array, fill-array-data
        case 0x21: self[step.low] = heap.items(self[step.high]).map { .number($0.count) } ?? .unknown
        case 0x22: self[step.wide] = heap.make(.instance(type: file.type(step[1]), fields: [:]))
        case 0x23:
            let count = self[step.high].number.flatMap { (0...Heap.mostItems).contains($0) ? $0 : nil }
            self[step.low] = heap.make(count.map { .items(Array(repeating: .number(0), count: $0)) } ?? .forgotten)
        case 0x24, 0x25: result = heap.make(.items(step.arguments.map { self[$0] }))
        case 0x26: heap.forget(self[step.wide])
        // aget and aput, iget and iput
        case 0x44...0x51: accessArray(step)
        case 0x52...0x5F: accessField(step)
        // add-int, sub-int and xor-int, as loops count with them
        case 0x90, 0x91:
            self[step.wide] = sum(self[step[1] & 0xFF], self[step[1] >> 8], subtracting: step.opcode == 0x91)
        case 0xB0, 0xB1: self[step.low] = sum(self[step.low], self[step.high], subtracting: step.opcode == 0xB1)
        case 0xD0: self[step.low] = sum(self[step.high], .number(step.signedShort))
        case 0xD8: self[step.wide] = sum(self[step[1] & 0xFF], .number(step.signedShort >> 8))
        case 0xDF: self[step.wide] = self[step[1] & 0xFF].number.map { .number($0 ^ step.signedShort >> 8) } ?? .unknown
        // invoke-polymorphic, invoke-custom
        case 0xFA...0xFD: result = .unknown
        // The rest write a register that is then unknown, or write none.
        case 0x04, 0x20, 0x7B...0x8F, 0xB2...0xD7: self[step.low] = .unknown
        case 0x00, 0x1D...0x1F, 0x28...0x2C, 0x32...0x43, 0x67...0x6D: break
        default: self[step.wide] = .unknown
        }
    }

    private func sum(_ left: DexValue, _ right: DexValue, subtracting: Bool = false) -> DexValue {
        guard let left = left.number, let right = right.number else { return .unknown }
        return .number(Int(Int32(truncatingIfNeeded: subtracting ? left - right : left + right)))
    }

    private mutating func accessArray(_ step: Instruction) {
        let array = self[step[1] & 0xFF]
        let isRead = step.opcode <= 0x4A
        guard var items = heap.items(array), let index = self[step[1] >> 8].number, items.indices.contains(index) else {
            if isRead { self[step.wide] = .unknown } else { heap.forget(array) }
            return
        }
        guard !isRead else { return self[step.wide] = items[index] }
        items[index] = self[step.wide]
        heap[array] = .items(items)
    }

    private mutating func accessField(_ step: Instruction) {
        let isRead = step.opcode <= 0x58
        guard case .instance(let type, var fields) = heap[self[step.high]] else {
            if isRead { self[step.low] = .unknown }
            return
        }
        let field = step.body.file.field(step[1])
        guard !isRead else { return self[step.low] = fields[field] ?? .unknown }
        fields[field] = self[step.low]
        heap[self[step.high]] = .instance(type: type, fields: fields)
    }
}
