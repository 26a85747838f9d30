package notice

// Data is a JSON object. It is kept as text, so that long numbers stay exact and a Notice stays comparable.
type Data string
