extension String {
    /// The folder that holds this path; empty for a bare name.
    package var folder: String {
        guard let slash = withoutTrailingSlash.lastIndex(of: "/") else { return "" }
        return slash == startIndex ? "/" : String(self[..<slash])
    }

    package var fileName: String { String(split(separator: "/").last ?? "") }

    /// The file's name up to its first dot, by which code and resources refer to it.
    package var fileStem: String { String(fileName.prefix { $0 != "." }) }

    /// `path` as seen from this folder.
    package func joining(_ path: String) -> String {
        path.hasPrefix("/") || isEmpty || self == "." ? path : (hasSuffix("/") ? self : self + "/") + path
    }

    private var withoutTrailingSlash: Substring { count > 1 && hasSuffix("/") ? dropLast() : self[...] }
}
