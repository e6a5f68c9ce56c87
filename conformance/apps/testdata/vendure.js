const {bootstrap} = require('@vendure/core');
const {AdminUiPlugin} = require('@vendure/admin-ui-plugin');

bootstrap({
  apiOptions: {hostname: '127.0.0.1', port: Number(process.env.PORT)},
  authOptions: {
    tokenMethod: ['bearer', 'cookie'],
    superadminCredentials: {identifier: process.env.APP_USER, password: process.env.APP_PASSWORD},
    cookieOptions: {secret: require('node:crypto').randomUUID()},
  },
  dbConnectionOptions: {type: 'sqljs', synchronize: true, database: new Uint8Array([])},
  paymentOptions: {paymentMethodHandlers: []},
  plugins: [AdminUiPlugin.init({route: 'admin', port: 3002})],
});
