import FoundationEssentials
import Support
import Testing

@Test(arguments: [
    ("2027-03-15", "2027-03-15T00:00:00Z"), ("2027-03-15T09:30:15Z", "2027-03-15T09:30:15Z"),
    ("2027-03-15 09:30", "2027-03-15T09:30:00Z"), ("2027-03-15t09:30:15.999z", "2027-03-15T09:30:15Z"),
    ("2027-03-15T00:30:00+02:00", "2027-03-14T22:30:00Z"), ("2027-03-15T09:30-0530", "2027-03-15T15:00:00Z"),
    ("2027-03-15T09:30:00+02", "2027-03-15T07:30:00Z"),
])
func anInstantIsReadAsPeopleWriteIt(text: String, instant: String) {
    #expect(Date(iso: text)?.iso == instant)
}

@Test(arguments: [
    "", "2027-02-30", "15/03/2027", "2027-03-15T", "2027-03-15T25:00", "2027-03-15T09:61", "2027-03-15T09:30:99",
    "2027-03-15T9:30", "2027-03-15x09:30", "2027-03-15T09:30:00Z and more", "2027-03-15T09:30:00+99:00",
])
func anImpossibleInstantIsRefused(text: String) {
    #expect(Date(iso: text) == nil)
}

@Test(arguments: [
    ("90", 90.0), ("1.5s", 1.5), ("500ms", 0.5), ("5 M", 300), ("30d", 2_592_000), ("soon", nil), ("9999d", nil),
])
func aSpanHasAUnit(text: String, seconds: Double?) {
    #expect(Double(span: text) == seconds)

}

@Test func everyWrittenTimeIsReadBack() {
    for seconds in stride(from: -1e8, to: 4.3e9, by: 863_999) {
        let time = Date(timeIntervalSince1970: seconds)
        #expect(Date(iso: time.iso) == time)
    }
    #expect(Date(iso: "2027-02-29T00:00:00Z") == nil && Date(iso: "2100-02-29T00:00:00Z") == nil)
}
