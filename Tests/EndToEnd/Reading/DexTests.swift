import Model
import Support
import Testing

import struct Fixtures.SeededRandom

@testable import Samples

private let one = strayPin(1)
private let two = strayPin(2)
private let sha1 = Pin(digest: Array(repeating: 7, count: 20))

struct DexTests {
    let site = try! Site()

    /// `body` is a method that takes a flag and a string.
    func inspect(_ body: String, beside members: String = "") throws -> Finished {
        try site.scratch.write("res/xml/pins.xml", AppFiles.android())
        try site.scratch.shell("\(repository)/Tests/EndToEnd/Peers/make-android-packages")
        try Smali.addApp(
            "\(members)\n.method public static make(ZLjava/lang/String;)V\n.registers 9\n\(body)\nreturn-void\n.end method",
            in: site.scratch)
        return try site.scratch.json("inspect app.apk")
    }

    static func pin(_ host: String, _ pin: String) -> String {
        "const-string v1, \"\(host)\"\nconst-string v2, \"\(pin)\"\nADD\n"
    }

    @Test func callsAcrossFilesGiveTheirHostsAndPins() throws {
        let result = try inspect(
            "NEW\n" + DexTests.pin("a.test", "sha256/\(one)") + DexTests.pin("*.b.test", "sha1/\(sha1)")
                + DexTests.pin("a.test", "sha256/\(two)"))
        #expect(result.policies == ["a.test \(one) \(two)", "*.b.test \(sha1)"])
        #expect(result.problems == [])
    }

    @Test func staticFieldsLoopsAndHelpersAreRun() throws {
        let members = """
            .field static final HOST:Ljava/lang/String; = "a.test"
            .field static final PINS:[Ljava/lang/String;
            .method static constructor <clinit>()V
                .registers 2
                const-string v0, "\(one)"
                const-string v1, "\(two)"
                filled-new-array {v0, v1}, [Ljava/lang/String;
                move-result-object v0
                sput-object v0, LApp;->PINS:[Ljava/lang/String;
                return-void
            .end method
            .method static pin(La/b;Ljava/lang/String;)V
                .registers 6
                new-instance v2, Ljava/lang/StringBuilder;
                const-string v1, "sha256/"
                invoke-direct {v2, v1}, Ljava/lang/StringBuilder;-><init>(Ljava/lang/String;)V
                invoke-virtual {v2, p1}, Ljava/lang/StringBuilder;->append(Ljava/lang/String;)Ljava/lang/StringBuilder;
                invoke-virtual {v2}, Ljava/lang/StringBuilder;->toString()Ljava/lang/String;
                move-result-object v2
                sget-object v1, LApp;->HOST:Ljava/lang/String;
                move-object v0, p0
                ADD
                return-void
            .end method
            """
        let loop = """
            NEW
            sget-object v1, LApp;->PINS:[Ljava/lang/String;
            invoke-static {v1}, Ljava/util/Arrays;->asList([Ljava/lang/Object;)Ljava/util/List;
            move-result-object v1
            invoke-interface {v1}, Ljava/util/List;->iterator()Ljava/util/Iterator;
            move-result-object v1
            :next
            invoke-interface {v1}, Ljava/util/Iterator;->hasNext()Z
            move-result v2
            if-eqz v2, :done
            invoke-interface {v1}, Ljava/util/Iterator;->next()Ljava/lang/Object;
            move-result-object v2
            invoke-static {v0, v2}, LApp;->pin(La/b;Ljava/lang/String;)V
            goto :next
            :done
            """
        let result = try inspect(loop, beside: members)
        #expect(result.policies == ["a.test \(one) \(two)"])
        #expect(result.problems == [])
    }

    @Test(arguments: [
        "NEW\nif-eqz p0, :staging\n" + pin("a.test", "sha256/\(one)") + "return-void\n:staging\n"
            + pin("a.test", "sha256/\(two)"),
        "NEW\n" + pin("a.test", "sha256/\(one)") + "NEW\n" + pin("a.test", "sha256/\(two)"),
        "NEW\nmove-object v1, p1\nconst-string v2, \"sha256/\(one)\"\nADD",
        "NEW\nconst-string v1, \"a.test\"\nmove-object v2, p1\nADD",
        "NEW\n:again\n" + pin("a.test", "sha256/\(one)") + "goto :again",
        "const-string v0, \"sha1/\(sha1)\"",
    ])
    func whatIsNotSettledIsAGap(body: String) throws {
        let result = try inspect(body)
        #expect(result.policies == [])
        #expect(result.problems == ["warning pins-unreadable"])
    }

    @Test func aLibraryThatNothingCallsPinsNothing() throws {
        #expect(try inspect("nop").json["findings"].list.texts("code") == ["code-not-read"])
    }

    @Test func aDamagedFileNeverCrashesOrPassesInSilence() throws {
        _ = try inspect("NEW\n" + DexTests.pin("a.test", "sha256/\(one)"))
        let sound = try site.scratch.bytes("classes.dex")
        var random = SeededRandom(state: 1)
        for _ in 0..<20 {
            var bytes = sound
            for _ in 0..<4 {
                bytes[bytes.indices.randomElement(using: &random)!] = .random(in: 0...255, using: &random)
            }
            try site.scratch.write("classes.dex", bytes: bytes)
            try site.scratch.shell("zip -q app.apk classes.dex")
            let result = try site.scratch.json("inspect app.apk")
            #expect(result.policies == ["a.test \(one)"] || !result.problems.isEmpty, "\(result.out)")
        }
    }

    @Test func aFileThatIsCutShortIsAGap() throws {
        _ = try inspect("NEW\n" + DexTests.pin("a.test", "sha256/\(one)"))
        try site.scratch.shell(
            "unzip -qo app.apk 'classes*.dex' && truncate -s 112 classes*.dex && zip -q app.apk classes*.dex")
        #expect(!(try site.scratch.json("inspect app.apk").findings("pins-unreadable").isEmpty))
    }
}
