import Testing

@testable import Samples

/// Assembles DEX files with the real smali, around a pinner whose names are gone as after shrinking.
enum Smali {
    /// `La/b;` is the builder and `La/p;` the pin.
    private static let library = [
        """
        .class public final La/p;
        .super Ljava/lang/Object;
        .method public constructor <init>(Ljava/lang/String;Ljava/lang/String;)V
            .registers 4
            const-string v0, "pins must start with 'sha256/' or 'sha1/': "
            return-void
        .end method
        """,
        """
        .class public final La/b;
        .super Ljava/lang/Object;
        .field private final a:Ljava/util/List;
        .method public constructor <init>()V
            .registers 2
            new-instance v0, Ljava/util/ArrayList;
            invoke-direct {v0}, Ljava/util/ArrayList;-><init>()V
            iput-object v0, p0, La/b;->a:Ljava/util/List;
            return-void
        .end method
        .method public a(Ljava/lang/String;[Ljava/lang/String;)La/b;
            .registers 7
            const/4 v0, 0
            :next
            array-length v1, p2
            if-ge v0, v1, :done
            aget-object v1, p2, v0
            new-instance v2, La/p;
            invoke-direct {v2, p1, v1}, La/p;-><init>(Ljava/lang/String;Ljava/lang/String;)V
            iget-object v3, p0, La/b;->a:Ljava/util/List;
            invoke-interface {v3, v2}, Ljava/util/List;->add(Ljava/lang/Object;)Z
            add-int/lit8 v0, v0, 1
            goto :next
            :done
            return-object p0
        .end method
        """,
    ]

    /// Puts the library in `classes.dex` and the app in `classes2.dex`, inside `app.apk`. In `members`, NEW makes a
    /// builder in v0, and ADD gives it the host in v1 and the pin in v2.
    static func addApp(_ members: String, in scratch: Scratch) throws {
        let new = "new-instance v0, La/b;\ninvoke-direct {v0}, La/b;-><init>()V"
        let add =
            "filled-new-array {v2}, [Ljava/lang/String;\nmove-result-object v3\ninvoke-virtual {v0, v1, v3}, La/b;->a(Ljava/lang/String;[Ljava/lang/String;)La/b;"
        for (index, text) in library.enumerated() { try scratch.write("library/\(index).smali", text) }
        try scratch.write(
            "own/App.smali",
            ".class public LApp;\n.super Ljava/lang/Object;\n"
                + members.replacing("NEW", with: new).replacing("ADD", with: add))
        try scratch.shell(
            "smali a library -o classes.dex; smali a own -o classes2.dex; test -s classes2.dex; zip -q app.apk classes.dex classes2.dex"
        )
    }
}
