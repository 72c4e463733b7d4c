// Values that the build writes into the bundle.
declare const PACKED_SERVER_SCRIPT: string;
declare const SERVER_SCRIPT_ID: string;
declare const SETUP_SCRIPT: string;
declare const VERSION: string;
