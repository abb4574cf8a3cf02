/** The part of a lab that kcli does too. */
import { checkArgs, stackConfig } from "../../components/args";
import { Infrastructure } from "../../components/infrastructure";

new Infrastructure("lab", checkArgs("lab", { ...stackConfig(), preparedImages: false }));
