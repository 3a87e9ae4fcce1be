import CCurl
import Glibc
import Support

/// Owns one libcurl transfer. It blocks. No error that it gives holds the URL, which is often a credential.
final class Session {
    /// A handle from `dlopen`, which any thread may use.
    private nonisolated(unsafe) static let loaded: UnsafeMutableRawPointer? = pw_curl_load().flatMap {
        pw_curl_start($0) == CURLE_OK ? $0 : nil
    }

    private let library: UnsafeMutableRawPointer
    private let easy: UnsafeMutableRawPointer
    private var lists: [UnsafeMutablePointer<curl_slist>?] = []
    private var upload: ArraySlice<UInt8> = []
    private var allowsAddress: ([UInt8]) -> Bool = { _ in true }
    private var hasRefusedAddress: Bool = false
    private(set) var download: [UInt8] = []

    init(url: String, protocols: Int32, caFile: String?, timeout: Double) throws(Failure) {
        guard let library = Session.loaded, let easy = pw_curl_new(library) else {
            throw .system("libcurl (libcurl4) is not installed")
        }
        self.library = library
        self.easy = easy
        set(CURLOPT_URL, url)
        pw_curl_allow_protocols(library, easy, Int(protocols))
        set(CURLOPT_NOSIGNAL, 1)
        set(CURLOPT_TIMEOUT_MS, Int(timeout * 1000))
        if let caFile { set(CURLOPT_CAINFO, caFile) }
        for option in [CURLOPT_WRITEDATA, CURLOPT_READDATA] {
            pw_curl_set_pointer(library, easy, option, Unmanaged.passUnretained(self).toOpaque())
        }
        pw_curl_set_stream(library, easy, CURLOPT_WRITEFUNCTION) { bytes, _, count, context in
            guard let session = Session.owner(context), session.download.count + count <= Limits.fileBytes else {
                return 0
            }
            session.download += UnsafeRawBufferPointer(start: bytes, count: count)
            return count
        }
        pw_curl_set_stream(library, easy, CURLOPT_READFUNCTION) { bytes, _, room, context in
            guard let session = Session.owner(context) else { return 0 }
            let piece = session.upload.prefix(room)
            UnsafeMutableRawBufferPointer(start: bytes, count: room).copyBytes(from: piece)
            session.upload = session.upload.dropFirst(room)
            return piece.count
        }
    }

    deinit {
        pw_curl_free(library, easy)
        for list in lists { pw_curl_free_list(library, list) }
    }

    private static func owner(_ context: UnsafeMutableRawPointer?) -> Session? {
        context.map { Unmanaged<Session>.fromOpaque($0).takeUnretainedValue() }
    }

    func set(_ option: CURLoption, _ value: Int) { pw_curl_set_number(library, easy, option, value) }
    func set(_ option: CURLoption, _ value: String) { pw_curl_set_pointer(library, easy, option, value) }
    func number(_ what: CURLINFO) -> Int { pw_curl_number(library, easy, what) }

    /// libcurl passes line breaks on, so an item with one could add a header or a command.
    func set(_ option: CURLoption, _ items: [String]) throws(Failure) {
        guard !items.contains(where: { $0.utf8.contains { $0 < 32 } }) else {
            throw .usage("a header or address holds a line break")
        }
        let list = items.reduce(nil) { pw_curl_append(library, $0, $1) }
        lists.append(list)
        pw_curl_set_pointer(library, easy, option, list)
    }

    func connect(onlyWhere isAllowed: @escaping ([UInt8]) -> Bool) {
        allowsAddress = isAllowed
        pw_curl_set_pointer(library, easy, CURLOPT_OPENSOCKETDATA, Unmanaged.passUnretained(self).toOpaque())
        pw_curl_set_opener(library, easy) { context, _, address in
            guard let session = Session.owner(context), let address else { return CURL_SOCKET_BAD }
            let raw = UnsafeRawBufferPointer(
                start: pw_curl_socket_address(address), count: Int(address.pointee.addrlen))
            guard session.allowsAddress(Array(address.pointee.family == AF_INET ? raw[4..<8] : raw[8..<24])) else {
                session.hasRefusedAddress = true
                return CURL_SOCKET_BAD
            }
            return socket(
                address.pointee.family, address.pointee.socktype | Int32(SOCK_CLOEXEC.rawValue),
                address.pointee.protocol)
        }
    }

    func perform(sending bytes: [UInt8]) throws(Failure) {
        upload = bytes[...]
        let code = pw_curl_perform(library, easy)
        if code == CURLE_COULDNT_CONNECT, hasRefusedAddress { throw .system("it is at a private address") }
        guard code == CURLE_OK else {
            let cause =
                code == CURLE_WRITE_ERROR
                ? "the reply is over \(Limits.fileBytes >> 20) MiB" : String(cString: pw_curl_explain(library, code))
            throw code == CURLE_PEER_FAILED_VERIFICATION ? .untrusted(cause) : .system(cause)
        }
    }
}
