import Documents
import Support
import System

/// An IPA, an `.app` or an `.xcarchive`.
enum ApplePackageFormat: AppFormat {
    static func isPackage(_ folder: String) -> Bool {
        [".app", ".xcarchive"].contains(where: folder.fileName.hasSuffix)
    }

    static func contents(ofFolder reader: SourceReader) throws(InputError) -> AppContents? {
        let path = reader.path
        guard isPackage(path) else { return nil }
        let contents = try ApplePackage.contents(name: path, paths: try Files.walk(path) { _ in true }) {
            file throws(InputError) in try Files.read(file)
        }
        guard let contents else { throw InputError(file: path, "holds no app with an Info.plist") }
        return contents
    }

    static func contents(of archive: Archive) throws(InputError) -> AppContents? {
        try ApplePackage.contents(name: archive.name, paths: archive.entries) { entry throws(InputError) in
            try archive.read(entry)
        }
    }
}
