import CZip
import Glibc
import Support

/// Owns an open ZIP file. Only the entries that are asked for are read, and nothing is written to disk.
package final class Archive {
    private struct Entry {
        let position: unz64_file_pos
        let size: UInt64
        let method: UInt
        let isEncrypted: Bool
    }

    /// A record of the directory, less its name, extra fields and comment.
    private static let recordBytes: UInt64 = 46

    package let name: String
    package private(set) var entries: [String] = []
    private var directory: [String: Entry] = [:]
    private let pointer: unzFile
    /// The bytes of an archive inside another, which are read in place.
    private let memory: UnsafeMutableRawBufferPointer?

    package convenience init(path: String, size: Int) throws(InputError) {
        guard size <= Limits.archiveBytes else {
            throw InputError(file: path, "is over the limit of \(Limits.archiveBytes >> 30) GiB")
        }
        try self.init(name: path, stream: fopen(path, "rbe"), memory: nil)
    }

    package convenience init(_ file: InputFile) throws(InputError) {
        let memory = UnsafeMutableRawBufferPointer.allocate(byteCount: file.bytes.count, alignment: 1)
        memory.copyBytes(from: file.bytes)
        try self.init(name: file.name, stream: fmemopen(memory.baseAddress, memory.count, "rb"), memory: memory)
    }

    private init(name: String, stream: UnsafeMutablePointer<FILE>?, memory: UnsafeMutableRawBufferPointer?)
        throws(InputError)
    {
        let damaged = InputError(file: name, "is a truncated or damaged archive: its directory cannot be read")
        guard let stream, let opened = pw_zip_open_stream(stream) else {
            memory?.deallocate()
            throw damaged
        }
        self.name = name
        pointer = opened
        self.memory = memory
        var whole = unz_global_info64()
        unzGetGlobalInfo64(opened, &whole)
        var text = [UInt8](repeating: 0, count: 1 << 16)
        var status = whole.number_entry == 0 ? UNZ_END_OF_LIST_OF_FILE : unzGoToFirstFile(opened)
        // Where the file's end is cut off, minizip may find the directory of an archive inside it, and shift its offsets.
        var nextRecord = unzGetOffset64(opened)
        guard status != UNZ_OK || pw_zip_has_record_at(stream, nextRecord) != 0 else { throw damaged }
        while status == UNZ_OK {
            var facts = unz_file_info64()
            var position = unz64_file_pos()
            status = text.withUnsafeMutableBytes {
                unzGetCurrentFileInfo64(opened, &facts, $0.baseAddress, UInt($0.count), nil, 0, nil, 0)
            }
            guard status == UNZ_OK, unzGetFilePos64(opened, &position) == UNZ_OK else { throw damaged }
            let path = String(decoding: text.prefix(Int(facts.size_filename)), as: UTF8.self)
            let entry = Entry(
                position: position, size: UInt64(facts.uncompressed_size), method: facts.compression_method,
                isEncrypted: facts.flag & 1 != 0)
            // Which of two entries with one name counts differs between readers, and Android refuses such a package.
            guard directory.updateValue(entry, forKey: path) == nil else {
                throw InputError(file: name, "holds two entries with one name")
            }
            entries.append(path)
            nextRecord =
                position.pos_in_zip_directory + Archive.recordBytes
                + UInt64(facts.size_filename + facts.size_file_extra + facts.size_file_comment)
            status = unzGoToNextFile(opened)
        }
        // For a count of 65,535, minizip reads on until it meets something that is no entry.
        guard status == UNZ_END_OF_LIST_OF_FILE || whole.number_entry == 0xffff && entries.count >= 0xffff else {
            throw damaged
        }
        // The directory has more entries than it counts.
        guard entries.isEmpty || pw_zip_has_record_at(stream, nextRecord) == 0 else { throw damaged }
    }

    deinit {
        unzClose(pointer)
        memory?.deallocate()
    }

    package func has(_ entry: String) -> Bool { directory[entry] != nil }

    /// The size that the entry claims.
    package func size(of entry: String) -> Int {
        Int(min(directory[entry]?.size ?? 0, UInt64(Limits.archiveBytes) + 1))
    }

    /// Hands the entry over in windows, each of which starts with the last `overlap` bytes of the one before.
    package func stream(_ entry: String, overlapping overlap: Int, to take: (ArraySlice<UInt8>) -> Void)
        throws(InputError)
    {
        var window: [UInt8] = []
        try stream(entry, limit: max(1, min(size(of: entry), Limits.archiveBytes))) { piece in
            window.removeFirst(max(0, window.count - overlap))
            window += piece
            take(window[...])
        }
    }

    package func read(_ entry: String, limit: Int = Limits.fileBytes) throws(InputError) -> InputFile {
        var bytes: [UInt8] = []
        bytes.reserveCapacity(min(size(of: entry), limit))
        try stream(entry, limit: limit) { bytes += $0 }
        return InputFile(name: "\(name)!\(entry)", bytes: bytes)
    }

    /// Hands the entry over piece by piece. It is refused unless it has the size and the checksum that it claims.
    private func stream(_ entry: String, limit: Int, to take: (ArraySlice<UInt8>) -> Void) throws(InputError) {
        func refusal(_ cause: String) -> InputError { InputError(file: "\(name)!\(entry)", cause) }
        guard let facts = directory[entry] else { throw refusal("is missing") }
        guard !facts.isEncrypted else { throw refusal("is encrypted") }
        guard facts.size <= limit else { throw refusal("is over the limit of \(limit >> 20) MiB") }
        guard facts.method == 0 || facts.method == Z_DEFLATED else {
            throw refusal("cannot be read: it is neither stored nor deflated")
        }
        var position = facts.position
        guard unzGoToFilePos64(pointer, &position) == UNZ_OK, unzOpenCurrentFile(pointer) == UNZ_OK else {
            throw refusal("is damaged: its header differs from the directory")
        }
        var buffer = [UInt8](repeating: 0, count: min(1 << 18, Int(facts.size) + 1))
        var total = 0
        while case let count = Int(unzReadCurrentFile(pointer, &buffer, UInt32(buffer.count))), count > 0 {
            total += count
            take(buffer[..<count])
        }
        guard unzCloseCurrentFile(pointer) == UNZ_OK, total == facts.size else {
            throw refusal("is damaged: its size or its checksum is wrong")
        }
    }
}
