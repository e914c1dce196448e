past-the-end: 32.5
misnamed-method: 27.5
