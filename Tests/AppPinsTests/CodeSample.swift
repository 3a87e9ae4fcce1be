import Model
import Testing

/// The files of a small app. In their text, ONE, TWO and OTHER stand for pins.
struct CodeSample: CustomTestStringConvertible {
    static let pins = [strayPin(1), strayPin(2)]

    let testDescription: String
    private let files: [String: String]

    init(_ name: String, _ files: [String: String]) {
        testDescription = name
        self.files = files
    }

    func inspected(_ flags: String = "") throws -> Finished {
        let scratch = try Scratch()
        for (name, text) in files {
            let pins = zip(["ONE", "TWO", "OTHER"], CodeSample.pins + [strayPin(3)])
            try scratch.write("repo/" + name, pins.reduce(text) { $0.replacing($1.0, with: $1.1.base64) })
        }
        return try scratch.json("inspect repo \(flags)")
    }
}
