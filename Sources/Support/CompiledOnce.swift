import Synchronization

/// A regular expression literal is parsed and compiled anew each time that it is reached, which takes far longer than a
/// match. This does that once for each place in the source. scripts/lint refuses a literal without it.
package func compiledOnce<Output>(
    _ literal: @autoclosure () -> Regex<Output>, file: StaticString = #fileID, line: Int = #line, column: Int = #column
) -> Regex<Output> {
    let place = SourcePlace(file: UInt(bitPattern: file.utf8Start), line: line, column: column)
    if let known = compiled.withLock({ $0[place] })?.regex as? Regex<Output> { return known }
    let shared = SharedRegex(regex: literal())
    compiled.withLock { $0[place] = shared }
    return shared.regex as? Regex<Output> ?? literal()
}

private struct SourcePlace: Hashable {
    let file: UInt
    let line: Int
    let column: Int
}

/// A literal has no closures, and matching changes nothing in it but its program, which is stored atomically.
private struct SharedRegex: @unchecked Sendable { let regex: Any }

private let compiled: Mutex<[SourcePlace: SharedRegex]> = Mutex([:])
