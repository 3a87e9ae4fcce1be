import Arguments
import Review
import Support

enum PinSetKeygenCommand: Command {
    static let spec: CommandSpec = CommandSpec(
        "pinset keygen", operands: "--output FILE", summary: "Make a key for signing remote pin sets.",
        details: "It writes the private key, and prints the public key as base64 X9.63, for the app to embed.",
        flags: [.output],
        examples: ["Once, on a machine that you trust": "pinset keygen --output signing.key >signing.pub"])

    static func run(_ invocation: Invocation, console: Console) async throws -> Int32 {
        guard case let path = try invocation.required(.output), path != "-" else {
            throw Failure.usage("a private key is never printed: give --output a file")
        }
        try console.print(try PinSets.makeKey(at: path) + "\n")
        return 0
    }
}
