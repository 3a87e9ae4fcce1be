import Support
import Testing

@Test(arguments: [
    ("api.test", true), ("apl.test", true), ("pai.test", true), ("ap.test", true), ("api.tests", true),
    ("www.test", false),
])
func theIndexFindsWordsOneEditAway(word: String, isNear: Bool) {
    #expect(SpellingIndex(["api.test", "shop.example"], by: \.self).near(word) == (isNear ? ["api.test"] : []))
}
