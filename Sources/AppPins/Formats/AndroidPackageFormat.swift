import Documents
import Support

/// An APK or an app bundle.
enum AndroidPackageFormat: AppFormat {
    static func contents(of archive: Archive) throws(InputError) -> AppContents? {
        guard let package = try AndroidPackage(archive) else { return nil }
        guard let contents = try package.contents() else {
            throw InputError(file: archive.name, "is a split APK; give the base APK or the whole bundle")
        }
        return contents
    }
}
