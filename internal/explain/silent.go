package explain

import "github.com/sendonce/sendonce/internal/readback"

// silent speaks of a notice that has no words. The answer is the same before it closes as after.
// A withdrawal cannot say that no text went, as one may have gone before it came.
func silent(r readback.Record) Answer {
	if r.Entry.Withdraws {
		return Answer{
			About: r, ForCustomer: "We withdrew our messages about this parcel, so any that had not gone out by then will not.",
			Next: "This is a withdrawal, which sends nothing. The other notices of the parcel " + r.Entry.Parcel + " say what the customer was told.",
		}
	}
	return Answer{
		About: r, ForCustomer: "You were told by our earlier system, so we did not send it again.",
		Next: "Nothing will be sent, even if this id is offered again. The earlier system's records say when and how the customer was told.",
	}
}
