import Verdicts

/// OkHttp's and Ktor's `CertificatePinner`.
enum OkHttpCode: PinningLibrary {
    static let signs: [String] = ["CertificatePinner"]

    static func sources(in reader: CodeReader) -> [PinSource] {
        PinnerReader(code: reader.code, tree: reader.tree).sources()
    }
}
