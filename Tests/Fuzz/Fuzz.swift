import FoundationEssentials
import Support

private let parser: (@Sendable (InputFile) throws -> Void)? = ownParsers[
    ProcessInfo.processInfo.environment["PINWATCH_FUZZ"] ?? ""]

@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ bytes: UnsafePointer<UInt8>?, _ count: Int) -> Int32 {
    guard let parser else { fatalError("PINWATCH_FUZZ names no parser") }
    try? parser(InputFile(name: "input.kt", bytes: Array(UnsafeBufferPointer(start: bytes, count: count))))
    return 0
}

@_silgen_name("LLVMFuzzerRunDriver")
private func runDriver(
    _ count: UnsafeMutablePointer<Int32>,
    _ arguments: UnsafeMutablePointer<UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>>,
    _ callback: @convention(c) (UnsafePointer<UInt8>?, Int) -> Int32
) -> Int32

/// The package manager replaces libFuzzer's own `main` with this one.
@main
enum Fuzz {
    static func main() {
        var (count, arguments) = (CommandLine.argc, CommandLine.unsafeArgv)
        _ = runDriver(&count, &arguments) { fuzz($0, $1) }
    }
}
