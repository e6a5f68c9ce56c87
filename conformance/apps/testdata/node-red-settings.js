const bcrypt = require('bcryptjs');

module.exports = {
  uiHost: '127.0.0.1',
  uiPort: Number(process.env.PORT),
  editorTheme: {tours: false, palette: {catalogues: []}},
  adminAuth: {
    type: 'credentials',
    users: [{username: process.env.APP_USER, password: bcrypt.hashSync(process.env.APP_PASSWORD, 4), permissions: '*'}],
  },
};
