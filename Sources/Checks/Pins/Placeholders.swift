import Model

extension Pin {
    /// The SHA-256 of no bytes, which a failed pipeline prints.
    static let ofNothing: String = "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="

    /// A hash has some thirty different letters, and almost never six in a row that repeat or count up.
    /// The listed ones are the examples in the Android and OkHttp documentation, whose keys nobody can use.
    var isDummy: Bool {
        let letters = Array(base64.utf8.dropLast(2))
        let steps = zip(letters, letters.dropFirst()).map { Int($1) - Int($0) }
        let tutorial = [
            "7HIpactkIAq2Y49orFOOQKurWxmmSFZhBCoQYcRhJ3Y=", "fwza0LRMXouZHRC8Ei+4PyuldPDcf3UKgO/04cDM1oE=",
            "afwiKY3RxoMmLkuRW1l7QsPZTJPwDS2pdDROQjXw8ig=",
        ]
        return Set(letters).count < (letters.count > 30 ? 14 : 8)
            || [0, 1].contains { steps.contains(Array(repeating: $0, count: 5)) } || tutorial.contains(base64)
    }
}
