import Support

/// One build, as `inspect --save` wrote it.
enum SavedPinsFormat: AppFormat {
    static func contents(of file: InputFile, in context: FileContext) throws(InputError) -> AppContents? {
        try SavedPins(file)?.soleBuild(savedIn: file.name)
    }
}
