import Model
import Support

extension FileDifference {
    /// Between two states of one text file.
    package init(from old: FileState, to new: FileState) throws(InputError) {
        let before = try TextEdits.lines(of: old.bytes ?? [], file: old.path)
        let after = try TextEdits.lines(of: new.bytes ?? [], file: old.path)
        var removed: Set<Int> = []
        var inserted: Set<Int> = []
        for change in after.difference(from: before) {
            switch change {
            case .remove(let offset, _, _): removed.insert(offset)
            case .insert(let offset, _, _): inserted.insert(offset)
            }
        }
        var hunks: [Hunk] = []
        var (oldLine, newLine) = (0, 0)
        while oldLine < before.count || newLine < after.count {
            let gone = before[oldLine...].indices.prefix(while: removed.contains)
            let come = after[newLine...].indices.prefix(while: inserted.contains)
            if !gone.isEmpty || !come.isEmpty {
                hunks.append(
                    Hunk(oldLine: oldLine + 1, newLine: newLine + 1, old: Array(before[gone]), new: Array(after[come])))
            }
            oldLine = min(before.count, gone.upperBound + 1)
            newLine = min(after.count, come.upperBound + 1)
        }
        self.init(path: new.path, isNew: old.content == .absent, hunks: hunks)
    }
}

extension FileState {
    /// The file without the change from `old` to `new`, and with whatever else has been changed in it since.
    static func reverting(from new: FileState, to old: FileState) throws(InputError) -> FileState {
        let present = try FileState(at: new.path)
        guard present.content != new.content else { return old }
        guard old.bytes != nil, new.bytes != nil, let bytes = present.bytes, present.content != old.content else {
            return present
        }
        var lines = try TextEdits.lines(of: bytes, file: new.path)
        let original = try TextEdits.lines(of: old.bytes ?? [], file: old.path)
        for hunk in try FileDifference(from: old, to: new).hunks {
            if !hunk.new.isEmpty {
                if let range = lines.firstRange(of: hunk.new) { lines.replaceSubrange(range, with: hunk.old) }
            } else if lines.firstRange(of: hunk.old) == nil {
                // Lines that were only taken out go back below the nearest line that stood above them.
                let above = original[..<(hunk.oldLine - 1)].reversed().lazy.compactMap { [lines] line in
                    lines.count { $0 == line } == 1 ? lines.firstIndex(of: line) : nil
                }
                lines.insert(contentsOf: hunk.old, at: above.first.map { $0 + 1 } ?? 0)
            }
        }
        return FileState(new.path, bytes: TextEdits.bytes(of: lines, like: bytes))
    }
}
