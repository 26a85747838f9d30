package notice

import "github.com/sendonce/sendonce/internal/phone"

// ParsePhone reads a phone number as people type it and returns it in E.164.
// The country, an ISO 3166 code or an English name, is needed only for a national number. Digits
// that could be more than one person's number are refused. Unlike Normalize, it
// does not check that the number can exist. The error is a *FieldError.
func ParsePhone(typed, country string) (string, error) {
	region, known := phone.Region(country)
	if !known {
		region = "" // A number with its country code needs none.
	}
	number, err := phone.Read(typed, region)
	switch {
	case err == nil:
		return number, nil
	case !known:
		return "", &FieldError{"country", "must be an ISO 3166 code or an English name, such as US, GBR or Germany"}
	}
	return "", &FieldError{"to", err.Error()}
}

// readRecipient is ParsePhone for a number that is to be texted.
func readRecipient(typed, country string) (string, error) {
	number, err := ParsePhone(typed, country)
	if err != nil {
		return "", err
	}
	if err := phone.CanExist(number); err != nil {
		return "", &FieldError{"to", err.Error()}
	}
	return number, nil
}
