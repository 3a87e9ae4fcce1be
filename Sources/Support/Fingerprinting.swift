/// Twelve hex digits of FNV-1a: enough that a million findings keep apart, and no defence against forgery.
package func fingerprint(of fields: [String?]) -> String {
    var hash: UInt64 = 0xcbf2_9ce4_8422_2325
    for (index, field) in fields.enumerated() {
        // A zero byte lies between the fields.
        if index > 0 { hash &*= 0x100_0000_01b3 }
        for byte in (field ?? "").utf8 { hash = (hash ^ UInt64(byte)) &* 0x100_0000_01b3 }
    }
    return String((hash ^ hash >> 48) & 0xffff_ffff_ffff, radix: 16).zeroPadded(to: 12)
}
