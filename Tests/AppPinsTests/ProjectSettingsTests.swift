import AppPins
import Model
import Support
import Testing

@testable import Samples

/// What a source tree says of the app and of the systems that it runs on.
struct ProjectSettingsTests {
    func read(_ files: [String: String], flavor: String? = nil) throws -> AppContents {
        let scratch = try Scratch()
        for (name, text) in files { try scratch.write(name, text) }
        return try SourceReader(scratch.path, flavor: flavor).read()
    }

    func android(_ files: [String: String], flavor: String? = nil) throws -> AppContents {
        try read(
            files.merging(["app/src/main/AndroidManifest.xml": "<manifest/>"]) { given, _ in given }, flavor: flavor)
    }

    static func app(_ lines: String) -> String {
        "android {\n defaultConfig {\n applicationId = \"test.shop\"\n\(lines)\n}\n}\n"
    }

    @Test(arguments: [
        ["app/build.gradle": app("minSdkVersion 24")], ["app/build.gradle.kts": app("// minSdk = 19\nminSdk = 24")],
        ["app/build.gradle.kts": app("minSdkVersion(24)")], ["app/build.gradle": app("minSdk 24\r")],
        ["app/build.gradle.kts": app("minSdk { version = release(24) }")],
        ["app/build.gradle": app("minSdk 24"), "lib/build.gradle": "android { defaultConfig { minSdk 16 } }"],
        [
            "app/build.gradle": app("minSdkVersion rootProject.ext.minSdkVersion"),
            "build.gradle": "ext {\n minSdkVersion = 24\n}",
        ],
        [
            "app/build.gradle.kts": app("minSdk = libs.versions.android.minSdk.get().toInt()"),
            "gradle/libs.versions.toml": "[versions]\nandroid-compileSdk = \"35\"\nandroid-minSdk = \"24\" # Nougat\n",
        ],
        [
            "app/build.gradle.kts": app("minSdk = Config.MIN_SDK"),
            "buildSrc/src/main/kotlin/Config.kt": "object Config { const val MIN_SDK = 24 }",
        ],
        [
            "app/build.gradle.kts": app(""),
            "build-logic/src/main/kotlin/Android.kt": "fun x() {\n defaultConfig { minSdk = 24 }\n}",
        ],
        [
            "app/build.gradle": app("minSdk Integer.parseInt(findProperty('app.oldest'))"),
            "gradle.properties": "app.oldest=24\n",
        ],
        ["app/build.gradle": app("minSdk = flutter.minSdkVersion")],
        [
            "app/build.gradle.kts": app(""), "wear/build.gradle.kts": app("minSdk = 34"),
            "build-logic/src/main/kotlin/Android.kt": "fun x() {\n defaultConfig { minSdk = 24 }\n}",
        ],
        ["app/build.gradle": app("minSdk 24") + "productFlavors {\n dev {\n minSdk 19\n }\n tv {\n minSdk 28\n }\n}"],
        [
            "app/src/main/AndroidManifest.xml":
                "<manifest><uses-sdk android:minSdkVersion=\"24\"/><application/></manifest>"
        ],
    ])
    func minSdkIsRead(files: [String: String]) throws {
        #expect(try android(files).builds.map(\.oldest?.name) == ["android-7"])
    }

    @Test(arguments: [
        "minSdk = unknown.value", "minSdk = base + 3", "minSdk = minSdk",
    ])
    func oneThatTheBuildDecidesIsNotGuessed(line: String) throws {
        #expect(try android(["app/build.gradle.kts": ProjectSettingsTests.app(line)]).builds.map(\.oldest) == [nil])
    }

    @Test func anotherModuleDoesNotStandInForOneThatIsNotRead() throws {
        let files = ["app": "minSdk = unknown.value", "wear": "minSdk = 34"].map {
            ($0 + "/build.gradle.kts", ProjectSettingsTests.app($1))
        }
        #expect(try android(Dictionary(uniqueKeysWithValues: files)).builds.map(\.oldest?.name) == ["android-8"])
    }

    @Test func anAndroidAppIsNamed() throws {
        let contents = try android(["app/build.gradle": ProjectSettingsTests.app("versionName \"4.2\"\ntargetSdk 35")])
        #expect([contents.stated.id, contents.stated.version] == ["test.shop", "4.2"])
        #expect(contents.builds.map(\.targetLevel) == [35])
        #expect(contents.version == nil)
    }

    static func configuration(_ name: String, _ settings: String...) -> String {
        "\t\tA1 /* \(name) */ = {\n\t\t\tisa = XCBuildConfiguration;\n\t\t\tbuildSettings = {\n"
            + settings.map { "\t\t\t\t\($0);\n" }.joined() + "\t\t\t};\n\t\t\tname = \(name);\n\t\t};\n"
    }

    static let appTarget = configuration("Release", "PRODUCT_BUNDLE_IDENTIFIER = test.shop", "MARKETING_VERSION = 4.2")

    @Test(arguments: [
        ["A.xcodeproj/project.pbxproj": configuration("Release", "IPHONEOS_DEPLOYMENT_TARGET = 13.0") + appTarget],
        [
            "A.xcodeproj/project.pbxproj": configuration("Release", "IPHONEOS_DEPLOYMENT_TARGET = 17.2")
                + configuration("Debug", "PRODUCT_BUNDLE_IDENTIFIER = test.shop", "IPHONEOS_DEPLOYMENT_TARGET = 16.0")
                + configuration(
                    "Release", "PRODUCT_BUNDLE_IDENTIFIER = t", "TEST_HOST = \"x\"", "IPHONEOS_DEPLOYMENT_TARGET = 12.0"
                )
                + configuration(
                    "Release", "PRODUCT_BUNDLE_IDENTIFIER = test.shop.widget", "IPHONEOS_DEPLOYMENT_TARGET = 17.0")
                + configuration(
                    "Release", "PRODUCT_BUNDLE_IDENTIFIER = \"test.shop\"", "MARKETING_VERSION = 4.2",
                    "IPHONEOS_DEPLOYMENT_TARGET = 13.0")
        ],
        [
            "A.xcodeproj/project.pbxproj": appTarget,
            "Base.xcconfig": "OLDEST = 13.0 // why\nIPHONEOS_DEPLOYMENT_TARGET = $(OLDEST)\n",
        ],
        [
            "A.xcodeproj/project.pbxproj": configuration(
                "Release", "baseConfigurationReference = B2 /* Live.xcconfig */", "MARKETING_VERSION = 4.2",
                "IPHONEOS_DEPLOYMENT_TARGET = 13.0"),
            "Beta.xcconfig": "PRODUCT_BUNDLE_IDENTIFIER = test.beta",
            "Live.xcconfig": "PRODUCT_BUNDLE_IDENTIFIER = test.shop",
        ],
        ["A.xcodeproj/project.pbxproj": appTarget, "Podfile": "# platform :ios, '9.0'\nplatform :ios, '13.0'\n"],
    ])
    func theDeploymentTargetIsRead(files: [String: String]) throws {
        let contents = try read(files)
        #expect(contents.builds.map(\.oldest?.name) == ["ios-13"])
        #expect([contents.stated.id, contents.stated.version] == ["test.shop", "4.2"])
    }
}
