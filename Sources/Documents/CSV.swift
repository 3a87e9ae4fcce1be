import CCSV
import Support

/// Reads tables with libcsv.
package enum CSV {
    package typealias Row = (cells: [String], place: Place)

    private static let sampleRows: Int = 9

    /// The rows that are not blank or comments. The separator is the first of tab, semicolon and bar that most of the last
    /// rows have, or else a comma. A title may stand above the header.
    package static func rows(in file: InputFile) throws(InputError) -> [Row] {
        let text = try file.text()
        let rows = text.lines.filter { $0.contains(where: \.isNumber) }.suffix(CSV.sampleRows).map {
            $0.split(separator: "\"", omittingEmptySubsequences: false).enumerated().filter { $0.offset % 2 == 0 }
                .flatMap(\.element.utf8)
        }
        let separator = "\t;|".utf8.first { mark in 2 * rows.count { $0.contains(mark) } > rows.count }
        let parser = Parser(separator: separator ?? UInt8(ascii: ","), file: file.name)
        for (number, line) in zip(1..., text.lines) where parser.isInRow || !line.hasPrefix("#") {
            try parser.take(line + "\n", number: number)
        }
        guard !parser.isInRow else { throw InputError(parser.start, "a quote is never closed") }
        return parser.rows.filter { $0.cells.contains { !$0.isEmpty } && !$0.cells[0].hasPrefix("#") }
    }
}

/// Owns a `csv_parser`, which is fed line by line so that each row has its place.
private final class Parser {
    private var state: csv_parser = csv_parser()
    private var cells: [String] = []
    private(set) var rows: [CSV.Row] = []
    /// Where the row that is being read began.
    private(set) var start: Place
    private(set) var isInRow: Bool = false

    init(separator: UInt8, file: String) {
        start = Place(file)
        csv_init(&state, UInt8(CSV_REPALL_NL))
        csv_set_delim(&state, separator)
        // By default it would take a tab for space around a cell.
        csv_set_space_func(&state) { $0 == UInt8(CSV_SPACE) ? 1 : 0 }
    }

    deinit { csv_free(&state) }

    func take(_ line: String, number: Int) throws(InputError) {
        if !isInRow { start = Place(start.file, line: number) }
        isInRow = true
        var updated = state
        defer { state = updated }
        let count = csv_parse(
            &updated, line, line.utf8.count,
            { bytes, count, parser in
                Parser.at(parser)?.cells.append(
                    String(decoding: UnsafeRawBufferPointer(start: bytes, count: count), as: UTF8.self).trimmed)
            }, { _, parser in Parser.at(parser)?.endRow() }, Unmanaged.passUnretained(self).toOpaque())
        guard count == line.utf8.count else {
            throw InputError(start, "the row could not be read: \(String(cString: csv_strerror(csv_error(&updated))))")
        }
    }

    private static func at(_ pointer: UnsafeMutableRawPointer?) -> Parser? {
        pointer.map { Unmanaged<Parser>.fromOpaque($0).takeUnretainedValue() }
    }

    private func endRow() {
        rows.append((cells, start))
        cells = []
        isInRow = false
    }
}
