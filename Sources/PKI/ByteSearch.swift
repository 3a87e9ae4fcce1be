import COpenSSL

extension ArraySlice<UInt8> {
    package func find(_ text: String) -> Range<Int>? { find(Array(text.utf8)) }

    /// The first place where `needle` occurs.
    package func find(_ needle: [UInt8]) -> Range<Int>? {
        withUnsafeBytes { haystack in
            guard let base = haystack.baseAddress, let hit = pw_find(base, haystack.count, needle, needle.count)
            else { return nil }
            let start = startIndex + (hit - base)
            return start..<start + needle.count
        }
    }
}
