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
        let contents = try ApplePackage.contents(of: try PackageFiles(path: path))
        guard let contents else { throw InputError(file: path, "holds no app with an Info.plist") }
        return contents
    }

    static func contents(of archive: Archive) throws(InputError) -> AppContents? {
        try ApplePackage.contents(of: PackageFiles(archive))
    }
}
