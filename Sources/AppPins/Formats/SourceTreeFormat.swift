import Support

/// Any other folder: a repository.
enum SourceTreeFormat: AppFormat {
    static func contents(ofFolder reader: SourceReader) throws(InputError) -> AppContents? {
        AppContents(sources: try SourceTree(reader).sources())
    }
}
