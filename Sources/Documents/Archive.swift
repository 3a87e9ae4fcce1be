import CZip
import Support

/// Owns an open ZIP file. Only the entries that are asked for are read, and nothing is written to disk.
package final class Archive {
    package let name: String
    package private(set) var entries: [String] = []
    private let pointer: OpaquePointer
    /// The bytes of an archive inside another, which libzip reads in place.
    private let memory: UnsafeMutableRawBufferPointer?

    package convenience init(path: String, size: Int) throws(InputError) {
        guard size <= Limits.archiveBytes else {
            throw InputError(file: path, "is over the limit of \(Limits.archiveBytes >> 30) GiB")
        }
        var code: Int32 = 0
        try self.init(name: path, opened: zip_open(path, ZIP_RDONLY, &code), memory: nil)
    }

    package convenience init(_ file: InputFile) throws(InputError) {
        let memory = UnsafeMutableRawBufferPointer.allocate(byteCount: file.bytes.count, alignment: 1)
        memory.copyBytes(from: file.bytes)
        let opened = pw_zip_open_memory(memory.baseAddress, memory.count)
        if opened == nil { memory.deallocate() }
        try self.init(name: file.name, opened: opened, memory: memory)
    }

    private init(name: String, opened: OpaquePointer?, memory: UnsafeMutableRawBufferPointer?) throws(InputError) {
        guard let opened else {
            throw InputError(file: name, "is a truncated or damaged archive: its directory cannot be read")
        }
        self.name = name
        pointer = opened
        self.memory = memory
        entries = (0..<zip_get_num_entries(opened, 0)).compactMap {
            zip_get_name(opened, UInt64($0), 0).map { String(cString: $0) }
        }
        // Which of two entries with one name counts differs between readers, and Android refuses such a package.
        guard Set(entries).count == entries.count else {
            throw InputError(file: name, "holds two entries with one name")
        }
    }

    deinit {
        zip_discard(pointer)
        memory?.deallocate()
    }

    package func has(_ entry: String) -> Bool { zip_name_locate(pointer, entry, 0) >= 0 }

    /// The size that the entry claims.
    package func size(of entry: String) -> Int {
        var facts = zip_stat_t()
        return zip_stat(pointer, entry, 0, &facts) == 0 ? Int(min(facts.size, UInt64(Limits.archiveBytes) + 1)) : 0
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

    /// Hands the entry over piece by piece. The size that it claims is not believed.
    package func stream(_ entry: String, limit: Int = Limits.entryBytes, to take: (ArraySlice<UInt8>) -> Void)
        throws(InputError)
    {
        func refusal(_ cause: String) -> InputError { InputError(file: "\(name)!\(entry)", cause) }
        let tooLarge = refusal("is over the limit of \(limit >> 20) MiB")
        var facts = zip_stat_t()
        guard zip_stat(pointer, entry, 0, &facts) == 0 else { throw refusal("is missing") }
        guard facts.encryption_method == 0 else { throw refusal("is encrypted") }
        guard facts.size <= limit else { throw tooLarge }
        guard let file = zip_fopen(pointer, entry, 0) else {
            throw refusal("cannot be read: \(String(cString: zip_strerror(pointer)))")
        }
        defer { zip_fclose(file) }
        var buffer = [UInt8](repeating: 0, count: min(1 << 18, Int(facts.size) + 1))
        var total = 0
        while case let count = Int(zip_fread(file, &buffer, UInt64(buffer.count))), count != 0 {
            guard count > 0 else { throw refusal("is damaged: \(String(cString: zip_file_strerror(file)))") }
            total += count
            guard total <= limit else { throw tooLarge }
            take(buffer[..<count])
        }
    }
}
