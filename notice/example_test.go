package notice_test

import (
	"fmt"

	"github.com/sendonce/sendonce/notice"
)

func ExampleNotice_Normalize() {
	n := notice.Notice{ID: "shipped-1042-1", To: "(202) 555-0142", Text: "Your order 1042 has shipped."}
	_, err := n.Normalize()
	fmt.Println(err)

	n.Country = "US"
	n, err = n.Normalize()
	fmt.Println(n.To, err)
	// Output:
	// to: is a national number: give its "country", such as US, or start it with + and the country code
	// +12025550142 <nil>
}
