import Model
import PKI
import Support

extension Pin {
    /// Every SHA-256 hash, whatever stands around it. Hermes keeps strings with nothing between them, so only the end of
    /// one shows.
    package static func all(inBase64 window: ArraySlice<UInt8>) -> [Pin] {
        let letters = Pin.sha256Length - "=".count
        var found: [Pin] = []
        var rest = window.dropFirst(letters)
        while let end = rest.find("=")?.lowerBound {
            rest = rest[(end + 1)...]
            guard window[end - letters..<end].reversed().allSatisfy(Base64.isLetter),
                let digest = Base64.strict(String(decoding: window[end - letters...end], as: UTF8.self))
            else { continue }
            found.append(Pin(digest: digest))
        }
        return found
    }
}
