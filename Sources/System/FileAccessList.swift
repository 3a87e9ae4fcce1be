import CLinux

/// A file's ACL, in the kernel's own form. Empty if it has none.
func accessList(of path: String) -> [UInt8] {
    var buffer = [UInt8](repeating: 0, count: 65_536)
    let count = pw_get_acl(path, &buffer, buffer.count)
    return Array(buffer.prefix(max(0, count)))
}

/// An empty list takes away the one that the file has got from its folder.
func setAccessList(_ list: [UInt8], of descriptor: Int32) -> Bool {
    if list.isEmpty { pw_remove_acl(descriptor) }
    return list.isEmpty || pw_set_acl(descriptor, list, list.count) == 0
}
