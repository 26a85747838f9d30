package lifecycle

// Amend corrects the data of a notice that has not been posted, which is then worded afresh.
// The metadata says how new the data is, so it is stored even if the data is the same.
func (e *Entry) Amend(data, metadata, by string) {
	if !e.MayReword() {
		return
	}
	e.Metadata, e.Unsaved.Amended, e.Unsaved.Any = metadata, true, true
	if data != e.Data {
		e.Data, e.Text, e.Mail, e.Unsaved.Rendered = data, "", Mail{}, true
		e.note(by, "Its data was corrected before it was posted.")
	}
}
